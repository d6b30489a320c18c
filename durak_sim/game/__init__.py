"""The rules of Durak, compiled, over the flat state of one round."""
