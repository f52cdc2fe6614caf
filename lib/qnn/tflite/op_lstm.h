/* SPDX-License-Identifier: BSD-3-Clause */

/* What the float and the int8 form of UNIDIRECTIONAL_SEQUENCE_LSTM share. */

#ifndef QNN_TFLITE_OP_LSTM_H
#define QNN_TFLITE_OP_LSTM_H

#include "graph/recurrent.h"
#include "tflite/call.h"

/* The inputs. Weights and biases come in the order of enum qnn_lstm_gate. */
enum {
	TFLITE_LSTM_WEIGHTS = 1,
	TFLITE_LSTM_RECURRENT_WEIGHTS = 5,
	TFLITE_LSTM_PEEPHOLES = 9, /* The candidate has none. */
	TFLITE_LSTM_BIASES = 12,
	TFLITE_LSTM_PROJECTION = 16,
	TFLITE_LSTM_PROJECTION_BIAS = 17,
	TFLITE_LSTM_OUTPUT_STATE = 18,
	TFLITE_LSTM_MEMORY_STATE = 19,
	TFLITE_LSTM_NORM_WEIGHTS = 20,
};

/* Fields of the options. */
enum {
	TFLITE_LSTM_ACTIVATION = 0,
	TFLITE_LSTM_MEMORY_LIMIT = 1,
	TFLITE_LSTM_PROJECTION_LIMIT = 2,
	TFLITE_LSTM_IS_TIME_MAJOR = 3,
};

/* From x [steps, batch, features] to the stored values of the output [steps, batch, size]. */
struct qnn_node *qnn_tflite_run_int8_lstm(const struct tflite_call *call, struct qnn_node *x);

#endif /* QNN_TFLITE_OP_LSTM_H */
