source: {type: fede, url: "${URL}"}
prompt: {text: hi}
model: locl
sink: {use: team, titel: News}
alert: opps
