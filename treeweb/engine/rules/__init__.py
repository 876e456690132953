"""Rules from a tree, their shortening and their wording."""
