/* SPDX-License-Identifier: BSD-3-Clause */

/*
 * Recurrent cells. A trip is a product for all gates, and then one or two passes that apply the
 * activations. Each pass goes over all rows, so that their long chains of operations overlap.
 */

#include "kernels/sequence/cell.h"

#include "kernels/functions.h"

/* A block keeps rows * vectors sums in registers. */
#define MAX_SUMS (VEC_REGISTERS == 32 ? 24 : 12)

/* Beyond this a gate is 0 or 1, and the product of two exponentials still fits a float. */
#define MAX_EXPONENT 40.0f

/* One panel for several rows, or several panels for one row. The counts are constants. */
VEC_INLINE void
multiply_block(const float *panel, size_t depth, const float *const *rows, float *out, size_t pitch,
	       int nb_rows, int nb_panels, int panel_vectors)
{
	const size_t panel_size = (depth + 1) * panel_vectors * VEC_LANES;
	const int nb_vectors = nb_panels * panel_vectors;
	vec_f32 sums[MAX_SUMS];

#define WEIGHTS(v) \
	vec_f32_load(panel + (v) / panel_vectors * panel_size + \
		     (size_t)((v) % panel_vectors) * VEC_LANES)
	VEC_UNROLL
	for (int i = 0; i < nb_rows * nb_vectors; i++)
		sums[i] = WEIGHTS(i % nb_vectors);
	for (size_t k = 0; k < depth; k++) {
		panel += (size_t)panel_vectors * VEC_LANES;
		/* The shorter side of the block is the one that stays in registers. */
		VEC_UNROLL
		for (int i = 0; i < nb_rows * nb_vectors; i++) {
			const int row = nb_rows >= nb_vectors ? i / nb_vectors : i % nb_rows;
			const int v = nb_rows >= nb_vectors ? i % nb_vectors : i / nb_rows;

			sums[row * nb_vectors + v] =
				vec_f32_fma((vec_f32)vec_i32_broadcast(rows[row] + k), WEIGHTS(v),
					    sums[row * nb_vectors + v]);
		}
	}
#undef WEIGHTS
	VEC_UNROLL
	for (int i = 0; i < nb_rows * nb_vectors; i++)
		vec_f32_store(out + i / nb_vectors * pitch + (size_t)(i % nb_vectors) * VEC_LANES,
			      sums[i]);
}

/* Runs some rows past all panels. Few rows take several panels at once, to hide the latency. */
VEC_INLINE void
multiply_rows(const struct qnn_cell_product *product, const float *const *rows, float *out,
	      size_t nb_blocks, int nb_rows, int panel_vectors)
{
	const size_t depth = product->depth, pitch = qnn_cell_pitch(product, VEC_LANES);
	const size_t panel_width = (size_t)panel_vectors * VEC_LANES;
	const int together = nb_rows == 1 || 2 * nb_rows * panel_vectors <= MAX_SUMS ? 2 : 1;
	size_t panel = 0;

	for (; panel + together <= product->nb_panels; panel += together)
		for (size_t row = 0; row < nb_blocks * nb_rows; row += nb_rows)
			multiply_block(product->panels + panel * (depth + 1) * panel_width, depth,
				       rows + row, out + row * pitch + panel * panel_width, pitch,
				       nb_rows, together, panel_vectors);
	if (together > 1 && panel < product->nb_panels)
		multiply_block(product->panels + panel * (depth + 1) * panel_width, depth, rows,
			       out + panel * panel_width, pitch, nb_rows, 1, panel_vectors);
}

VEC_INLINE void
multiply_panels(const struct qnn_cell_product *product, const float *const *rows, float *out,
		size_t nb_rows, int panel_vectors)
{
	const int tallest = MAX_SUMS / panel_vectors;
	size_t done = nb_rows / tallest * tallest;

	if (done > 0)
		multiply_rows(product, rows, out, done / tallest, tallest, panel_vectors);
	VEC_UNROLL
	for (int count = 4; count > 0; count /= 2) {
		if (count >= tallest || nb_rows - done < (size_t)count)
			continue;
		multiply_rows(product, rows + done, out + done * qnn_cell_pitch(product, VEC_LANES),
			      1, count, panel_vectors);
		done += count;
	}
}

/* Returns the end of the results. */
static float *
multiply(const struct qnn_cell_product *product, const float *const *rows, float *out,
	 size_t nb_rows)
{
	if (product->panel_vectors == 3)
		multiply_panels(product, rows, out, nb_rows, 3);
	else
		multiply_panels(product, rows, out, nb_rows, 4);
	return out + nb_rows * qnn_cell_pitch(product, VEC_LANES);
}

/*
 * e^(factor * x) + offset. With an offset of 1 or -1, sigmoids and tanhs are quotients of these,
 * and a product of two needs only one division. The result is relatively accurate near zero too.
 */
VEC_INLINE vec_f32
exp_plus(vec_f32 x, float factor, float offset)
{
	/* Fits (2^r - 1) / r within 4.4e-7 of its value, for r from -1/2 to 1/2. */
	static const float series[] = {0.00133335381f, 0.00966624543f, 0.0555050038f, 0.240223512f,
				       0.693147123f};
	/* Adding this rounds to a whole number, and leaves its exponent field in the low bits. */
	const vec_f32 rounder = vec_f32_splat(0x1.8p23f + 127);
	const vec_f32 to_base_2 = vec_f32_splat(factor * (float)M_LOG2E);
	const vec_f32 limit = vec_f32_splat(MAX_EXPONENT / fabsf(factor));

	x = vec_f32_clamp(x, -limit, limit);

	const vec_f32 shifted = vec_f32_fma(x, to_base_2, rounder);
	const vec_f32 r = vec_f32_fma(x, to_base_2, rounder - shifted);
	const vec_f32 power = (vec_f32)((vec_u32)shifted << 23);

	return vec_f32_fma(polynomial(r, series, QNN_DIM(series)), r * power, power + offset);
}

/* 1 / sigmoid(x) */
VEC_INLINE vec_f32
gate_divisor(vec_f32 x)
{
	return exp_plus(x, -1, 1);
}

/*
 * 1 / (1 - sigmoid(x)). A gate near 1 would round away how much it lets go, and over many trips
 * that adds up. So a state loses this share, in place of keeping the rest.
 */
VEC_INLINE vec_f32
complement_divisor(vec_f32 x)
{
	return exp_plus(x, 1, 1);
}

/* tanh(x) / divisor */
VEC_INLINE vec_f32
tanh_over(vec_f32 x, vec_f32 divisor)
{
	const vec_f32 e = exp_plus(x, 2, -1);

	return e / ((e + 2) * divisor);
}

/* The rows of one trip, copied so that no store can change them. */
struct trip {
	struct qnn_cell cell;
	const float *const *inputs;
	float *const *states;
	float *gates;
	size_t nb_rows, pitch;
};

#define FOREACH_VECTOR(trip, row, at) \
	for (size_t row = 0; (row) < (trip)->nb_rows; (row)++) \
		for (size_t at = 0; (at) < (trip)->cell.width; (at) += VEC_LANES)

VEC_INLINE vec_f32
input_share(const struct trip *trip, int gate, size_t row, size_t at)
{
	return vec_f32_load(trip->inputs[row] + trip->cell.gate_start[gate] + at);
}

VEC_INLINE float *
state_share(const struct trip *trip, int gate, size_t row, size_t at)
{
	return trip->gates + row * trip->pitch + (size_t)gate * trip->cell.width + at;
}

VEC_INLINE vec_f32
gate_sum(const struct trip *trip, int gate, size_t row, size_t at)
{
	return input_share(trip, gate, row, at) + vec_f32_load(state_share(trip, gate, row, at));
}

VEC_INLINE void
activate_lstm(const struct trip *trip)
{
	const int candidate = QNN_GATE_OUTPUT + 1;

	FOREACH_VECTOR(trip, row, at) {
		float *memory = trip->states[row] + trip->cell.width + at;
		const vec_f32 c = vec_f32_load(memory);
		const vec_f32 lost =
			c / complement_divisor(gate_sum(trip, QNN_GATE_FORGET, row, at));
		const vec_f32 gained =
			tanh_over(gate_sum(trip, candidate, row, at),
				  gate_divisor(gate_sum(trip, QNN_GATE_INPUT, row, at)));

		vec_f32_store(memory, vec_f32_clamp(c + (gained - lost),
						    vec_f32_splat(trip->cell.memory_min),
						    vec_f32_splat(trip->cell.memory_max)));
	}
	FOREACH_VECTOR(trip, row, at)
		vec_f32_store(trip->states[row] + at,
			      tanh_over(vec_f32_load(trip->states[row] + trip->cell.width + at),
					gate_divisor(gate_sum(trip, QNN_GATE_OUTPUT, row, at))));
}

/* Takes what the reset has left of the state's share of the candidate. */
VEC_INLINE void
update_gru(const struct trip *trip, const float *shares, size_t pitch)
{
	const int candidate = QNN_GATE_RESET + 1;

	FOREACH_VECTOR(trip, row, at) {
		const vec_f32 sum = vec_f32_load(shares + row * pitch + at) +
				    (input_share(trip, candidate, row, at) +
				     vec_f32_load(trip->cell.candidate_bias + at));
		const vec_f32 h = vec_f32_load(trip->states[row] + at);
		const vec_f32 divisor =
			complement_divisor(gate_sum(trip, QNN_GATE_UPDATE, row, at));

		vec_f32_store(trip->states[row] + at,
			      h + (tanh_over(sum, vec_f32_splat(1)) - h) / divisor);
	}
}

VEC_INLINE void
activate_gru(const struct trip *trip, float *work)
{
	const bool resets_first = trip->cell.kind == QNN_CELL_GRU_RESET_FIRST;
	const size_t width = trip->cell.width;

	FOREACH_VECTOR(trip, row, at) {
		const float *x = resets_first ? trip->states[row] + at :
						state_share(trip, QNN_GATE_RESET + 1, row, at);

		vec_f32_store(work + row * width + at,
			      vec_f32_load(x) /
				      gate_divisor(gate_sum(trip, QNN_GATE_RESET, row, at)));
	}

	float *shares = work;

	if (resets_first) {
		const float *reset_rows[QNN_CELL_ROWS] = {work};

		for (size_t row = 1; row < trip->nb_rows; row++)
			reset_rows[row] = work + row * width;
		shares += trip->nb_rows * width;
		multiply(&trip->cell.candidate, reset_rows, shares, trip->nb_rows);
	}
	update_gru(trip, shares,
		   resets_first ? qnn_cell_pitch(&trip->cell.candidate, VEC_LANES) : width);
}

static void
advance(const struct qnn_cell *cell, const float *const *inputs, float *const *states,
	size_t nb_rows, float *work)
{
	const float *products[QNN_CELL_ROWS];

	if (cell->input.depth > 0) {
		for (size_t row = 0; row < nb_rows; row++)
			products[row] = work + row * qnn_cell_pitch(&cell->input, VEC_LANES);
		work = multiply(&cell->input, inputs, work, nb_rows);
		inputs = products;
	}

	float *rest = multiply(&cell->recurrent, (const float *const *)states, work, nb_rows);
	const struct trip trip = {*cell, inputs,  states,
				  work,	 nb_rows, qnn_cell_pitch(&cell->recurrent, VEC_LANES)};

	if (cell->kind == QNN_CELL_LSTM)
		activate_lstm(&trip);
	else if (cell->kind != QNN_CELL_SIMPLE)
		activate_gru(&trip, rest);
	else
		FOREACH_VECTOR(&trip, row, at)
			vec_f32_store(states[row] + at,
				      tanh_over(gate_sum(&trip, 0, row, at), vec_f32_splat(1)));
}

const struct qnn_cell_kernels SIMD_NAME(qnn_cell_kernels) = {.advance = advance};
