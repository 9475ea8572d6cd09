"""What the templates in templates/report need: rows, the ranking of findings, and charts."""
