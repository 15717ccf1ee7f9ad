"""What `fit` learns of a site before it measures its texts."""
