"""`search`: looking through a claim's strategy for the instance that comes closest to breaking its bound."""
