---
insertId: a
logName: projects/p/logs/stdout
resource:
  labels:
    pod_name: kafka-0
textPayload: '[2024-03-05 06:07:08,090] ERROR Failed
  (a.B)'
timestamp: '2024-03-05T06:07:08.090Z'
---
insertId: b
jsonPayload:
  message: "java.io.IOException: No space left on device\n\tat a.B"
  tags: [a, b]
