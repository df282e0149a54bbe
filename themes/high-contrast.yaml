# For a dark background, with nothing dim.
format: 1
styles:
  plain: [231, white]
  muted: [253, white]
  strong: [bold 231, bold white]
  accent: [bold 51, bold cyan]
  good: [bold 46, bold green]
  warning: [bold 226, bold yellow]
  bad: [bold underline 210, bold underline red]
  border: [231, white]
  cursor: [bold 16 on 231, bold reverse]
  badge: [bold 16 on 226, bold reverse yellow]
