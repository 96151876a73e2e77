"""Answers to identification questions: how they are found, shown and logged."""
