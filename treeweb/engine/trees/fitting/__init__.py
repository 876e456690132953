"""The methods: how a tree is grown, pruned and sized, as arrays."""
