# No colour at all: used under NO_COLOR, and on terminals that have none.
format: 1
styles:
  plain: default
  muted: dim
  strong: bold
  accent: bold
  good: default
  warning: default
  bad: bold
  border: dim
  cursor: reverse
  badge: bold reverse
