"""Recognising tactics in events. The plans are `plans`'; this adds time, binding and belief."""
