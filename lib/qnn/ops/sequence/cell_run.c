/* SPDX-License-Identifier: BSD-3-Clause */

/* Takes a tile through a cell's trips. On each, only the samples that have work to do are run. */

#include <string.h>

#include "graph/scan.h"
#include "ops/sequence/cell.h"

static inline const char *
row_at(const struct qnn_tile *tile, const struct qnn_cell_rows *rows, uint32_t sample,
       uint32_t position)
{
	return qnn_tile_operand(tile, rows->buffer) + rows->start +
	       sample * rows->buffer->sample_size + position * rows->trip_stride;
}

/* Gives each sample its first trip after the padding, and the state there. Returns the earliest. */
static uint32_t
skip_padding(const struct qnn_cell_step *self, struct qnn_tile *tile, uint32_t *first_trips)
{
	const size_t state_size = self->states->sample_size;
	uint32_t earliest = self->scan.nb_trips;

	for (uint32_t sample = 0; sample < tile->nb_samples; sample++) {
		uint32_t trip = 0;

		while (trip < self->max_padding &&
		       qnn_symbol_read(&self->symbols,
				       row_at(tile, &self->source, sample,
					      qnn_scan_position(&self->scan, trip)),
				       tile, sample) == 0)
			trip++;
		if (trip > 0)
			memcpy(qnn_tile_at(tile, self->states) + sample * state_size,
			       self->padded_states + trip * state_size, state_size);
		first_trips[sample] = trip;
		earliest = QNN_MIN(earliest, trip);
	}
	return earliest;
}

/* Returns a bit for each sample that the trip has changed. */
static uint64_t
run_trip(const struct qnn_cell_step *self, struct qnn_tile *tile, const uint32_t *first_trips,
	 uint32_t trip)
{
	const uint32_t position = qnn_scan_position(&self->scan, trip),
		       nb_samples = tile->nb_samples;
	const char *source = row_at(tile, &self->source, 0, position);
	const char *mask =
		self->mask.buffer != NULL ? row_at(tile, &self->mask, 0, position) : NULL;
	const size_t source_stride = self->source.buffer->sample_size,
		     state_size = self->states->sample_size;
	char *state = qnn_tile_at(tile, self->states);
	const float *inputs[QNN_MAX_BATCH];
	float *states[QNN_MAX_BATCH];
	uint64_t changed = 0;
	size_t count = 0;

	/* This has no branch on the mask, since the lengths of neighbours are anyone's guess. */
	for (uint32_t sample = 0; sample < nb_samples;
	     sample++, source += source_stride, state += state_size) {
		const bool is_active =
			mask != NULL ? (mask[sample * self->mask.buffer->sample_size] != 0) ==
					       self->active_truth :
				       trip >= first_trips[sample];

		inputs[count] = self->table == NULL ?
					(const float *)source :
					self->table + qnn_symbol_read(&self->symbols, source, tile,
								      sample) *
							      self->table_pitch;
		states[count] = (float *)state;
		count += is_active;
		changed |= (uint64_t)is_active << sample;
	}
	for (size_t first = 0; first < count; first += QNN_CELL_ROWS)
		self->kernels->advance(&self->cell, inputs + first, states + first,
				       QNN_MIN(count - first, QNN_CELL_ROWS),
				       (float *)qnn_tile_at(tile, self->work));
	return changed;
}

static void
collect(const struct qnn_cell_step *self, const struct qnn_tile *tile,
	const struct qnn_cell_output *output, const uint32_t *first_trips, uint32_t trip,
	uint64_t changed)
{
	const size_t state_size = self->states->sample_size, stride = output->buffer->sample_size;
	const size_t start =
		output->holds == QNN_CELL_RESULT_C ? self->cell.width * sizeof(float) : 0;
	char *out = qnn_tile_at(tile, output->buffer) +
		    qnn_scan_position(&self->scan, trip) * self->unit_size;
	const void *rows[QNN_MAX_BATCH];

	for (uint32_t sample = 0; sample < tile->nb_samples; sample++)
		rows[sample] =
			start + (trip < first_trips[sample] ?
					 self->padded_states + (trip + 1) * state_size :
					 qnn_tile_at(tile, self->states) + sample * state_size);
	self->copies->gather_rows(rows, out, stride, tile->nb_samples, self->unit_size, 0);
	for (uint32_t sample = 0;
	     output->holds == QNN_CELL_RESULT_H_OR_ZERO && sample < tile->nb_samples; sample++)
		if ((changed >> sample & 1) == 0)
			memset(out + sample * stride, 0, self->unit_size);
}

void
qnn_cell_run(const struct qnn_step *step, struct qnn_tile *tile)
{
	const struct qnn_cell_step *self = (const void *)step;
	uint32_t first_trips[QNN_MAX_BATCH];
	const uint32_t earliest = skip_padding(self, tile, first_trips);

	for (uint32_t trip = self->nb_collections > 0 ? 0 : earliest; trip < self->scan.nb_trips;
	     trip++) {
		const uint64_t changed = run_trip(self, tile, first_trips, trip);

		for (uint32_t i = 0; i < self->nb_collections; i++)
			collect(self, tile, &self->collections[i], first_trips, trip, changed);
	}
}
