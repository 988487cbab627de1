system: {text: Be brief.}
fallback: none
sink: {type: stdout}
