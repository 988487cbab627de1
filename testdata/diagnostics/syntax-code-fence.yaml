```yaml
sink: {type: stdout}
```
