"""From columns to usable sales: their roles, features and exclusions."""
