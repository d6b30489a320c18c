"""The game in the words of the rule book, compiled: deal, bout, round, match, scoring, history and the View."""
