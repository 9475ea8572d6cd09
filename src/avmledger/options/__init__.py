"""What can be asked for. The command line, the API and plans all follow from these classes."""
