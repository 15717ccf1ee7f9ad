"""The only modules that import torch or transformers. They are imported on first use."""
