"""Plans that went different ways, brought together again."""
