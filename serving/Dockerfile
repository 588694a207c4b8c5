# After changing the tag, list that release's ops with export/list_server_ops.py.
FROM tensorflow/serving:2.20.0

# oneDNN prepares each product anew for each length of text, which takes longer than the product.
ENV TF_ENABLE_ONEDNN_OPTS=0
COPY models.config batching.config monitoring.config healthcheck.bash /config/
# Mount the saved_model folder of an export at /models/bidaf. These flags are added to the image's own.
CMD ["--model_config_file=/config/models.config", "--enable_batching=true", "--batching_parameters_file=/config/batching.config", "--monitoring_config_file=/config/monitoring.config"]
