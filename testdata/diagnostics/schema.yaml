prompt: {text: hi}
model: {type: openai, name: m, key: "${KEY}"}
check:
  schema: {type: objcet}
sink: {type: stdout}
