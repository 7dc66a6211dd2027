"""The odds that a clear crashes the game, or sets off confetti."""
