x-hook: &hook {type: webhook, url: u, timout: 5s}
sink:
  - {<<: *hook, name: a}
  - {<<: *hook, name: b}
  - {<<: text, type: stdout}
