# For a light background.
format: 1
styles:
  plain: default
  muted: [242, dim]
  strong: bold
  accent: [25, blue]
  good: [28, green]
  warning: [130, magenta]
  bad: [160, bold red]
  border: [249, dim]
  cursor: [on 254, reverse]
  badge: [bold 231 on 25, bold reverse blue]
