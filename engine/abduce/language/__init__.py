"""From the text of .tac files to checked syntax."""
