promt: {text: hello}
model: {type: openai, name: m, temprature: 1}
source: {type: file, path: a, filter: {includes: [go]}}
sink: {type: stdout, colour: red}
