"""`train`: learning a network with PyTorch. Playing one needs none of this."""
