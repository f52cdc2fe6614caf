# SPDX-License-Identifier: BSD-3-Clause
"""The models behind each headline figure, and the project's targets for them.

A target is the fastest peer's time at its best batch size, over qdev's in bursts of 32.
"""

NETWORKS = {
    "mlp_s_f32": 5.5,
    "mlp_m_f32": 1.7,
    "cnn1d_f32": 1.7,
    "mlp_s_int8": 2.2,
    "mlp_m_int8": 1.8,
    "cnn1d_int8": 3.2,
    "ids_mlp_int8": 1.3,
    "ad01_int8": 1.3,
    "kws_int8": 2.5,
    "vww_int8": 3.2,
    "resnet8_int8": 1.35,
}
TREES = {
    "lightgbm": 6,
    "xgboost": 3,
    "catboost": 5,
    "lightgbm_flows": 5,
    "xgboost_flows": 4,
    "lightgbm_poisson": 3,
    "deep_forest_onnx": 5,
    "isolation_forest_onnx": 15,
    "one_class_svm_onnx": 10,
    "svc_onnx": 10,
    "knn_onnx": 8,
    "dataframe_onnx": 3,
}
SEQUENCES = {
    "url_lstm": 40,
    "dga_lstm_masked": 10,
    "dga_bigru": 20,
    "dga_conv": 5,
    "flow_attention": 3.5,
    "dga_bigru_loop_onnx": 5,
    "dga_lstm2_onnx": 1.7,
    "dga_bigru_onnx": 2.2,
    "flow_lstm_autoencoder_onnx": 1.8,
    "packet_gru_step_onnx": 1.7,
    "flow_transformer_onnx": 2.3,
}
OTHERS = {"resnet8_float": 1.7, "vww_float": 1.8, "magika_onnx": 1.2}
TARGETS: dict[str, float] = {**NETWORKS, **TREES, **SEQUENCES, **OTHERS}
