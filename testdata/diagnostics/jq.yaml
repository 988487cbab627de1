source: {type: http, url: "https://example.com/", select: ".tasks[", next: ".next | nosuch"}
sink: {type: stdout}
