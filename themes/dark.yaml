# For a dark background. berth(1), under THEMES, describes this file.
format: 1
styles:
  plain: default
  muted: [246, dim]
  strong: bold
  accent: [75, cyan]
  good: [114, green]
  warning: [179, yellow]
  bad: [203, bold red]
  border: [240, dim]
  cursor: [on 237, reverse]
  badge: [bold 16 on 75, bold reverse cyan]
