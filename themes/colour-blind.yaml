# For a dark background. Good and bad are blue and orange, and differ in weight too.
format: 1
styles:
  plain: default
  muted: [246, dim]
  strong: bold
  accent: [153, bold cyan]
  good: [39, cyan]
  warning: [227, yellow]
  bad: [bold 202, bold magenta]
  border: [240, dim]
  cursor: [on 237, reverse]
  badge: [bold 16 on 153, bold reverse cyan]
