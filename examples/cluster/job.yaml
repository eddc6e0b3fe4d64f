# Draws one sample in parts, a pod for each. model.loom must be on the volume of volume.yaml.
apiVersion: batch/v1
kind: Job
metadata:
  name: synthloom
spec:
  completionMode: Indexed
  completions: 100
  parallelism: 20
  backoffLimitPerIndex: 3
  # A wrong option fails every part, and need not be tried on all.
  maxFailedIndexes: 10
  podFailurePolicy:
    rules:
      # An eviction or a preemption uses up no retry.
      - action: Ignore
        onPodConditions: [{ type: DisruptionTarget, status: "True" }]
  template:
    spec:
      restartPolicy: Never
      containers:
        - name: sample
          image: your-synthloom-image
          workingDir: /data
          env:
            - { name: PARTS, value: "100" } # as many as `completions`
            - { name: ROWS, value: "1e9" }
          command: [sh, -ec]
          args:
            - |
              part=$((JOB_COMPLETION_INDEX + 1))
              output="parts/part-$part.parquet"
              # A part that exists is whole.
              [ ! -e "$output" ] || exit 0
              mkdir -p parts
              exec synthloom sample model.loom -n "$ROWS" --seed 7 --shard "$part/$PARTS" --threads 4 -o "$output"
          resources:
            requests: { cpu: "4", memory: 4Gi }
          volumeMounts:
            - { name: data, mountPath: /data }
      volumes:
        - name: data
          persistentVolumeClaim: { claimName: synthloom-data }
