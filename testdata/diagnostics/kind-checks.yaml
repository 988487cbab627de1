sink:
  type: webhook
  url: u
  sign: true
  headers:
    Accept: text/plain
    Host: example.com
