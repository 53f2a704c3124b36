"""What the synthetic datasets share: correlated features, and a response drawn from them."""
