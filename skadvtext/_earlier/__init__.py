"""What opens the pickles and guards of earlier formats."""
