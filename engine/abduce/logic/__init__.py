"""Horn theories and what follows from them. Nothing here knows of tactics or of Lark."""
