"""The compiled inner loops of the split search. They allocate nothing and hold no lock."""
