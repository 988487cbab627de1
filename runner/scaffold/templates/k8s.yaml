# The image holds runner on its PATH, and the workspace, without .env, in /workspace.
# The variables come from a Secret: kubectl create secret generic {{.Name}} --from-env-file=.env
{{- if not .Shared}}
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: {{quote .Name}}
spec:
  accessModes: [ReadWriteOnce]
  resources:
    requests: {storage: 1Gi}
---
{{- end}}
apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{quote .Name}}
spec:
  replicas: {{.Replicas}}
{{- if not .Shared}}
  strategy: {type: Recreate} # one pod at a time has the volume
{{- end}}
  selector:
    matchLabels: {app.kubernetes.io/name: {{quote .Name}}}
  template:
    metadata:
      labels: {app.kubernetes.io/name: {{quote .Name}}}
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      terminationGracePeriodSeconds: 90 # running jobs get a minute to finish
      securityContext:
        runAsNonRoot: true
        runAsUser: 65532
        runAsGroup: 65532
        fsGroup: 65532
        fsGroupChangePolicy: OnRootMismatch
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: runner
          image: {{quote .Image}}
          command: [runner]
          args: [daemon, --listen, "0.0.0.0:8080"]
          env:
            - {name: HOME, value: /tmp}
            - {name: RUNNER_JOBS, value: {{value .JobsDir}}}
{{- if not .Shared}}
            - {name: RUNNER_STATE, value: /var/lib/runner/state}
{{- else if .StateIn}}
            - name: RUNNER_STATE
              valueFrom:
                secretKeyRef: {name: {{quote .Name}}, key: {{quote .StateIn}}}
{{- end}}
          envFrom:
            - secretRef: {name: {{quote .Name}}}
          ports:
            - {name: http, containerPort: 8080}
          startupProbe:
            httpGet: {path: /healthz, port: http}
            periodSeconds: 2
            failureThreshold: 60
          readinessProbe:
            httpGet: {path: /healthz, port: http}
          livenessProbe:
            httpGet: {path: /healthz, port: http}
            periodSeconds: 20
            timeoutSeconds: 5
          resources:
            requests: {cpu: 50m, memory: 128Mi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: tmp, mountPath: /tmp}
{{- if not .Shared}}
            - {name: state, mountPath: /var/lib/runner}
{{- end}}
{{- range .Mounts}}
            - {name: state, mountPath: {{quote .}}, subPath: {{quote (print "files" .)}}}
{{- end}}
      volumes:
        - {name: tmp, emptyDir: {}}
{{- if not .Shared}}
        - name: state
          persistentVolumeClaim: {claimName: {{quote .Name}}}
{{- end}}
---
apiVersion: v1
kind: Service
metadata:
  name: {{quote .Name}}
spec:
  selector: {app.kubernetes.io/name: {{quote .Name}}}
  ports:
    - {name: http, port: 8080, targetPort: http}
