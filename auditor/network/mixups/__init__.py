"""References that resolve, but to other pods, another protocol or another name than was meant."""
