source:
  type: page
  url: https://example.com/
  item: "li["
  fields: {title: "h2 >"}
sink: {type: stdout}
