"""Why a loop goes round, where the events say so. Wrong advice is worse than none, so each diagnosis may decline."""
