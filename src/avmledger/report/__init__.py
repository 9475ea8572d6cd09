"""From view rows to sentences, page models and charts."""
