"""The first screen: the verdict, the findings that matter most, and the next step."""
