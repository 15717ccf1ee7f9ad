"""What `fit` learns from raw traffic, with the target as its only teacher."""
