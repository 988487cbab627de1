x-hook: &hook {type: webhook, url: "${URL}", timout: 5s}
sink:
  - {<<: *hook, name: a}
  - {<<: *hook, name: b}
  - {<<: text, type: stdout}
