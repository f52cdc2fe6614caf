/* SPDX-License-Identifier: BSD-3-Clause */

/*
 * Copies between strided views. Runs, repeats, reversals, every other element and transpositions
 * move in vectors. Any other pattern moves one element at a time.
 */

#include "kernels/move/move.h"

#include "kernels/copy.h"
#include "vec_layers.h"

/* Shuffles that stay within 16 bytes are one instruction on every instruction set. */
#define BLOCK_BYTES 16
typedef uint8_t block __attribute__((vector_size(BLOCK_BYTES)));

#define FOR_BYTES(F, size) \
	F(0, size), F(1, size), F(2, size), F(3, size), F(4, size), F(5, size), F(6, size), \
		F(7, size), F(8, size), F(9, size), F(10, size), F(11, size), F(12, size), \
		F(13, size), F(14, size), F(15, size)
#define SHUFFLE(a, b, F, size) \
	((size) == 1 ? __builtin_shufflevector(a, b, FOR_BYTES(F, 1)) : \
	 (size) == 2 ? __builtin_shufflevector(a, b, FOR_BYTES(F, 2)) : \
	 (size) == 4 ? __builtin_shufflevector(a, b, FOR_BYTES(F, 4)) : \
		       __builtin_shufflevector(a, b, FOR_BYTES(F, 8)))

/* Where byte i of a result comes from, among the bytes of a and then those of b. */
#define ZIP_FIRST(i, size) \
	((i) / (size) % 2 * BLOCK_BYTES + (i) / (size) / 2 * (size) + (i) % (size))
#define ZIP_LAST(i, size) (ZIP_FIRST(i, size) + BLOCK_BYTES / 2)
#define BACKWARDS(i, size) (BLOCK_BYTES - ((i) / (size) + 1) * (size) + (i) % (size))
#define EVEN(i, size) ((i) / (size)*2 * (size) + (i) % (size))
#define FIRST(i, size) ((i) % (size))

VEC_INLINE block
load_block(const char *from)
{
	block x;

	memcpy(&x, from, sizeof(x));
	return x;
}

VEC_INLINE void
store_block(char *to, block x)
{
	memcpy(to, &x, sizeof(x));
}

/* Interleaving the first half of the lines with the second, often enough, transposes a square. */
VEC_INLINE void
transpose_square(char *to, ptrdiff_t to_stride, const char *from, ptrdiff_t from_stride, int size)
{
	const int count = BLOCK_BYTES / size;
	block lines[BLOCK_BYTES], zipped[BLOCK_BYTES];

	VEC_UNROLL
	for (int i = 0; i < count; i++)
		lines[i] = load_block(from + i * from_stride);
	VEC_UNROLL
	for (int round = 0; round < __builtin_ctz(count); round++) {
		VEC_UNROLL
		for (int i = 0; i < count; i += 2) {
			zipped[i] = SHUFFLE(lines[i / 2], lines[(i + count) / 2], ZIP_FIRST, size);
			zipped[i + 1] =
				SHUFFLE(lines[i / 2], lines[(i + count) / 2], ZIP_LAST, size);
		}
		VEC_UNROLL
		for (int i = 0; i < count; i++)
			lines[i] = zipped[i];
	}
	VEC_UNROLL
	for (int i = 0; i < count; i++)
		store_block(to + i * to_stride, lines[i]);
}

/* The same for the squares of 4-byte elements that lie side by side in a vector. */
VEC_INLINE void
transpose_words(char *to, ptrdiff_t to_stride, const char *from, ptrdiff_t from_stride)
{
	const char *squares[VEC_QUADS];
	vec_i32 lines[4];

	VEC_UNROLL
	for (ptrdiff_t i = 0; i < VEC_QUADS; i++)
		squares[i] = from + 4 * i * from_stride;
	VEC_UNROLL
	for (int i = 0; i < 4; i++)
		lines[i] = vec_load_quads(squares, 1, i * from_stride);
	vec_transpose_quads(lines);
	VEC_UNROLL
	for (int i = 0; i < 4; i++)
		vec_i32_store(to + i * to_stride, lines[i]);
}

/* Some squares side by side, from a row and a column on. */
VEC_INLINE void
transpose_squares(const struct qnn_plane *plane, ptrdiff_t row, ptrdiff_t at, int nb_squares,
		  int size)
{
	char *to = plane->at[0] + row * plane->row_stride[0] + at * size;
	const char *from = plane->at[1] + row * size + at * plane->stride[1];

	if (size == 4 && nb_squares % VEC_QUADS == 0) {
		VEC_UNROLL
		for (ptrdiff_t i = 0; i < nb_squares / VEC_QUADS; i++)
			transpose_words(to + i * VEC_BYTES, plane->row_stride[0],
					from + i * VEC_LANES * plane->stride[1], plane->stride[1]);
		return;
	}
	VEC_UNROLL
	for (ptrdiff_t i = 0; i < nb_squares; i++)
		transpose_square(to + i * BLOCK_BYTES, plane->row_stride[0],
				 from + i * (BLOCK_BYTES / size) * plane->stride[1],
				 plane->stride[1], size);
}

/* Goes down strips of the result. The last square each way overlaps the one before. */
VEC_INLINE void
transpose(const struct qnn_plane *plane, int size)
{
	const ptrdiff_t count = BLOCK_BYTES / size;
	const ptrdiff_t nb_rows = (ptrdiff_t)plane->nb_rows, length = (ptrdiff_t)plane->length;
	/* Small squares are little work each, so a strip of them is a whole cache line. */
	const int abreast = size >= 4 ? QNN_ALIGN / BLOCK_BYTES : 1;
	ptrdiff_t at = 0;

	for (; abreast > 1 && at + abreast * count <= length; at += abreast * count)
		for (ptrdiff_t row = 0; row < nb_rows; row += count)
			transpose_squares(plane, QNN_MIN(row, nb_rows - count), at, abreast, size);
	for (; at < length; at += count)
		for (ptrdiff_t row = 0; row < nb_rows; row += count)
			transpose_squares(plane, QNN_MIN(row, nb_rows - count),
					  QNN_MIN(at, length - count), 1, size);
}

#define LANE_BACKWARDS(lane) 4 * (lane) + 3, 4 * (lane) + 2, 4 * (lane) + 1, 4 * (lane)

/* For elements of 1 or 4 bytes. */
VEC_INLINE vec_i8
backwards(vec_i32 x, int size)
{
	const vec_i8 lanes = (vec_i8)vec_i32_permute(x, VEC_LANES - 1 - vec_i32_lane_index());

	return size == 4 ? lanes :
			   __builtin_shufflevector(lanes, lanes, VEC_FOR_LANES(LANE_BACKWARDS));
}

/* A row of at least a block, whose source steps by 0, -1 or 2 elements. */
VEC_INLINE void
shuffle_row(char *to, const char *from, ptrdiff_t row_size, ptrdiff_t stride, int size)
{
	const ptrdiff_t last = row_size - BLOCK_BYTES;
	block x = {0};

	if (stride == 0) {
		memcpy(&x, from, size);
		x = SHUFFLE(x, x, FIRST, size);
		for (ptrdiff_t at = 0; at < last; at += BLOCK_BYTES)
			store_block(to + at, x);
		store_block(to + last, x);
	} else if (stride < 0) {
		ptrdiff_t at = 0;

		for (from += size; (size == 1 || size == 4) && at + VEC_BYTES <= row_size;
		     at += VEC_BYTES)
			vec_i8_store(to + at, backwards(vec_i32_load(from - at - VEC_BYTES), size));
		for (; at < row_size; at += BLOCK_BYTES) {
			x = load_block(from - BLOCK_BYTES - QNN_MIN(at, last));
			store_block(to + QNN_MIN(at, last), SHUFFLE(x, x, BACKWARDS, size));
		}
	} else {
		/* The element after the last one that is wanted may not be there. */
		for (ptrdiff_t next = 0; next < row_size - size; next += BLOCK_BYTES) {
			const ptrdiff_t at = QNN_MIN(next, last - size);

			store_block(to + at,
				    SHUFFLE(load_block(from + 2 * at),
					    load_block(from + 2 * at + BLOCK_BYTES), EVEN, size));
		}
		memcpy(to + row_size - size, from + 2 * (row_size - size), size);
	}
}

VEC_INLINE char *
row_of(const struct qnn_plane *plane, int tensor, size_t row)
{
	return plane->at[tensor] + (ptrdiff_t)row * plane->row_stride[tensor];
}

/* The longer loop goes inside. */
VEC_INLINE void
copy_elements(const struct qnn_plane *plane, int size)
{
	const bool is_wide = plane->length >= QNN_MIN(plane->nb_rows, 8);
	const ptrdiff_t *inner = is_wide ? plane->stride : plane->row_stride;
	const ptrdiff_t *outer = is_wide ? plane->row_stride : plane->stride;
	const ptrdiff_t nb_inner = (ptrdiff_t)(is_wide ? plane->length : plane->nb_rows);
	const ptrdiff_t nb_outer = (ptrdiff_t)(is_wide ? plane->nb_rows : plane->length);
	const ptrdiff_t to_step = inner[0], from_step = inner[1];

	for (ptrdiff_t i = 0; i < nb_outer; i++) {
		char *to = plane->at[0] + i * outer[0];
		const char *from = plane->at[1] + i * outer[1];

#pragma GCC unroll 4
		for (ptrdiff_t k = 0; k < nb_inner; k++)
			memcpy(to + k * to_step, from + k * from_step, size);
	}
}

VEC_INLINE void
copy_scattered(const struct qnn_plane *plane, int size)
{
	const ptrdiff_t stride = plane->stride[1], row_size = (ptrdiff_t)plane->length * size;
	const bool writes_blocks = plane->stride[0] == size && row_size >= BLOCK_BYTES;

	if (writes_blocks && (stride == 0 || stride == -size ||
			      (stride == 2 * (ptrdiff_t)size && row_size > BLOCK_BYTES)))
		for (size_t row = 0; row < plane->nb_rows; row++)
			shuffle_row(row_of(plane, 0, row), row_of(plane, 1, row), row_size, stride,
				    size);
	else if (writes_blocks && plane->row_stride[1] == size &&
		 plane->nb_rows * size >= BLOCK_BYTES)
		transpose(plane, size);
	else
		copy_elements(plane, size);
}

static void
copy_plane(const void *element_size, const struct qnn_plane *shared)
{
	const struct qnn_plane plane = *shared;
	const ptrdiff_t size = (ptrdiff_t) * (const size_t *)element_size;
	const size_t row_size = plane.length * size;

	if (plane.stride[0] == size && plane.stride[1] == size)
		WITH_PIECE_OF(row_size, for (size_t row = 0; row < plane.nb_rows; row++) copy_sized(
						row_of(&plane, 0, row), row_of(&plane, 1, row),
						row_size, piece));
	else if (size == 1)
		copy_scattered(&plane, 1);
	else if (size == 2)
		copy_scattered(&plane, 2);
	else if (size == 4)
		copy_scattered(&plane, 4);
	else
		copy_scattered(&plane, 8);
}

VEC_INLINE void
pick_sized(const struct qnn_picks *picks, const char *table, char *out, size_t size, size_t piece)
{
	for (size_t i = 0; i < picks->nb_tables; i++, table += picks->table_size)
		for (size_t k = 0; k < picks->nb_offsets; k++, out += size)
			copy_sized(out, table + picks->offsets[k], size, piece);
}

static void
pick_rows(const struct qnn_picks *shared, const char *tables, char *out)
{
	const struct qnn_picks picks = *shared;

	/* A constant size makes the copy of a label or a feature one move. */
	if (picks.row_size == 4)
		pick_sized(&picks, tables, out, 4, 4);
	else if (picks.row_size == 8)
		pick_sized(&picks, tables, out, 8, 8);
	else
		WITH_PIECE_OF(picks.row_size,
			      pick_sized(&picks, tables, out, picks.row_size, piece));
}

const struct qnn_move_kernels SIMD_NAME(qnn_move_kernels) = {.copy_plane = copy_plane,
							     .pick_rows = pick_rows};
