"""The one split search, shared by the profile, the studio and the grower."""
