/* SPDX-License-Identifier: BSD-3-Clause */

/*
 * The one form that every model takes after its reader.
 *
 * A graph describes one sample, with all shapes known; whoever runs it adds the batch as a hidden
 * outermost axis. A node has one result, so it also stands for that tensor. Tensors are row-major.
 * An operator is defined on real values: a quantized operand means scale * (q - zero_point), and
 * the result is then stored in the node's own type.
 *
 * Errors are sticky. After the first, every function that builds returns NULL without looking at
 * its arguments, so callers chain calls and test for NULL only before they look into a node.
 */

#ifndef QNN_GRAPH_H
#define QNN_GRAPH_H

#include "graph/arena.h"
#include "graph/arithmetic.h"
#include "qnn.h"

/* Limits, far above real dataplane models. A model past one is refused with -ENOTSUP. */
#define QNN_MAX_FILE_SIZE (UINT64_C(1) << 29)
#define QNN_MAX_ELEMENTS (UINT64_C(1) << 27) /* Of one tensor. */
#define QNN_MAX_NODES 200000
#define QNN_MAX_TREE_DEPTH 1024
#define QNN_MAX_TRIPS 65536  /* Of one loop. */
#define QNN_MAX_SCAN_DEPTH 4 /* Loops inside one another. */
#define QNN_MAX_SCRATCH (UINT64_C(1) << 28)
#define QNN_MAX_WORK (UINT64_C(1) << 33) /* Arithmetic operations for one sample. */
#define QNN_MAX_SCALE_RATIO 0x1p30	 /* Of a fixed-point multiplier, exclusive. */

#define QNN_MIN(a, b) ((a) < (b) ? (a) : (b))
#define QNN_MAX(a, b) ((a) > (b) ? (a) : (b))
#define QNN_DIV_UP(a, b) (((a) + (b)-1) / (b))
#define QNN_ROUND_UP(a, b) (QNN_DIV_UP(a, b) * (b))
#define QNN_DIM(array) (sizeof(array) / sizeof((array)[0]))

enum qnn_op {
	QNN_OP_INPUT,
	QNN_OP_CONSTANT,

	/* x [..., K], constant weights [N, K], optional constant bias [N] -> [..., N] */
	QNN_OP_DENSE,
	/* x [B, H, W, C], constant weights [N, KH, KW, C / groups], optional constant bias [N] */
	QNN_OP_CONV,
	/* a [..., M, K], b [..., K, N] of equal rank; the leading axes broadcast */
	QNN_OP_MATMUL,
	/* x [B, H, W, C] */
	QNN_OP_POOL,
	/* Over one axis, which stays with size 1. */
	QNN_OP_REDUCE,
	/* Along the last axis. */
	QNN_OP_SOFTMAX,
	QNN_OP_NORMALIZE,
	/* The int32 or int64 indices of the k best elements, best first. Of equals, the first wins.
	 */
	QNN_OP_TOP_K,
	/* Along one axis, the sum of each element and all before it. */
	QNN_OP_CUMSUM,

	QNN_OP_UNARY,
	/* a, b, broadcast as in NumPy */
	QNN_OP_BINARY,
	/* x * scale + offset. The offset is optional; both broadcast to x, and may be computed. */
	QNN_OP_SCALE,
	/* condition, if_true, if_false, all broadcast. The last two have the result's format. */
	QNN_OP_SELECT,
	/*
	 * The same real value in another type: quantize, dequantize, requantize or cast. A float
	 * goes to a quantized type by the node's rounding, and to a plain integer by truncation.
	 */
	QNN_OP_CONVERT,

	/* From here to SCATTER, operands and result share their type and quantization. */
	QNN_OP_TRANSPOSE,
	QNN_OP_SLICE,
	QNN_OP_CONCAT,
	/* x, constant scalar to fill with */
	QNN_OP_PAD,
	/* data, integer indices. The node's arithmetic says what a negative one means. */
	QNN_OP_GATHER,
	/*
	 * data, integer indices, updates. Each update in turn replaces the element that its index
	 * names along the axis. Indices and updates have the data's shape on the other axes.
	 */
	QNN_OP_SCATTER,
	/* The same bytes under the shape, and possibly the quantization, that the node states. */
	QNN_OP_RESHAPE,

	/* x [rows, features] -> [rows, targets] */
	QNN_OP_TREES,
	/* x [rows, pairs of classes] -> [rows, classes]; see graph/coupling.h. */
	QNN_OP_COUPLE,
	/* The parts of a loop. graph/scan.h explains and builds them. */
	QNN_OP_ITEM,
	QNN_OP_CARRY,
	QNN_OP_SCAN,
	QNN_OP_RESULT,

	QNN_OP_COUNT
};

enum qnn_unary {
	QNN_UNARY_CLIP, /* Only the node's range: ReLU, ReLU6, Clip. */
	QNN_UNARY_LEAKY_RELU,
	QNN_UNARY_ELU,
	QNN_UNARY_HARD_SWISH,
	QNN_UNARY_SIGMOID,
	QNN_UNARY_TANH,
	QNN_UNARY_EXP,
	QNN_UNARY_LOG,
	QNN_UNARY_ERF,
	QNN_UNARY_SQRT,
	QNN_UNARY_RSQRT,
	QNN_UNARY_ABS,
	QNN_UNARY_GELU,
	QNN_UNARY_GELU_TANH, /* With tanh standing in for the error function. */
	QNN_UNARY_SOFTPLUS,
	/* From here on, the functions are not continuous. */
	QNN_UNARY_FLOOR,
	QNN_UNARY_CEIL,
	QNN_UNARY_ROUND, /* Ties go to the even number. */
	QNN_UNARY_SIGN,
	QNN_UNARY_COUNT
};

/* The tanh form of GELU takes tanh(x * (LINEAR + CUBIC * x^2)). */
#define QNN_GELU_LINEAR 0.7978845608028654 /* sqrt(2 / pi) */
#define QNN_GELU_CUBIC (0.044715 * QNN_GELU_LINEAR)

enum qnn_binary {
	QNN_BINARY_ADD,
	QNN_BINARY_SUB,
	QNN_BINARY_MUL,
	QNN_BINARY_DIV, /* Truncates plain integers. */
	QNN_BINARY_MAX,
	QNN_BINARY_MIN,
	QNN_BINARY_SQUARED_DIFFERENCE,
	QNN_BINARY_POWER,
	QNN_BINARY_LEAKY, /* a where it is not negative, and elsewhere a times b. */
	/* From here on, they are not continuous. An integer divided by zero gives the quotient 0.
	 */
	QNN_BINARY_FLOOR_DIV,
	QNN_BINARY_FLOOR_MOD, /* What FLOOR_DIV leaves, which has the sign of b. */
	QNN_BINARY_REMAINDER, /* What a truncated quotient leaves, which has the sign of a. */
	/* On plain int32 only, as in graph/fixed_point.h. A shift takes the low five bits of b. */
	QNN_BINARY_FIXED_MULTIPLY,
	QNN_BINARY_FIXED_SHIFT_RIGHT,
	/* Comparisons give 0 or 1 in a plain uint8, which is how a graph holds booleans. */
	QNN_BINARY_EQUAL,
	QNN_BINARY_NOT_EQUAL, /* The only one that a NaN makes true. */
	QNN_BINARY_LESS,
	QNN_BINARY_LESS_EQUAL,
	QNN_BINARY_COUNT
};

/*
 * Gentle functions have a bounded slope near zero, so they do not care whether a subnormal operand
 * was taken as zero. Logarithms, roots, quotients and comparisons do care.
 */
static inline bool
qnn_unary_is_gentle(enum qnn_unary kind)
{
	return kind != QNN_UNARY_LOG && kind != QNN_UNARY_SQRT && kind != QNN_UNARY_RSQRT &&
	       kind < QNN_UNARY_FLOOR;
}

static inline bool
qnn_binary_is_gentle(enum qnn_binary kind)
{
	return kind != QNN_BINARY_DIV && kind != QNN_BINARY_POWER && kind < QNN_BINARY_FLOOR_DIV;
}

enum qnn_reduce {
	QNN_REDUCE_SUM,
	QNN_REDUCE_MEAN,
	QNN_REDUCE_MAX,
	QNN_REDUCE_MIN,
	QNN_REDUCE_PRODUCT,
	QNN_REDUCE_L2, /* The root of the sum of squares. */
	/* The first index of the extreme, as int32 or int64. */
	QNN_REDUCE_ARGMAX,
	QNN_REDUCE_ARGMIN,
	QNN_REDUCE_COUNT
};

enum qnn_pool {
	QNN_POOL_MAX,
	QNN_POOL_AVERAGE,	 /* Divides by the count of elements inside the image. */
	QNN_POOL_AVERAGE_PADDED, /* Divides by the size of the window. */
};

/* What a row is divided by. */
enum qnn_norm {
	/* A row for which one of these three is zero stays as it is. */
	QNN_NORM_MAX, /* The largest value, with its sign. */
	QNN_NORM_L1,
	QNN_NORM_L2, /* Or the node's epsilon, if that is larger. */
	/* The root of the mean square plus epsilon. */
	QNN_NORM_RMS,
	/* The same, once the row's mean has been subtracted: layer normalization. */
	QNN_NORM_DEVIATION,
};

/* One spatial axis of a convolution or pooling. A 1-D layer has H = 1. */
struct qnn_window {
	uint32_t size;
	uint32_t stride;
	uint32_t dilation;
	uint32_t pad_before;
	uint32_t pad_after;
};

struct qnn_forest;

/* One loop; see graph/scan.h. */
struct qnn_scan {
	uint32_t nb_trips;
	bool is_reversed;	 /* The first trip takes the last item. */
	struct qnn_scan *parent; /* The loop around this one, or NULL. */
	uint32_t depth;		 /* 1 without a parent. */
	uint64_t total_trips;	 /* For one sample, with those of the loops around it. */
	struct qnn_node *first;	 /* Of the body; see qnn_graph_list_bodies(). */
};

struct qnn_quant {
	/* 0: not quantized. 1: per tensor. More: one pair for each index of axis. */
	uint32_t count;
	uint32_t axis;
	const float *scale;
	const int32_t *zero_point;
};

/* Bounds on a node's real result: a fused activation. */
struct qnn_range {
	bool is_set;
	float min, max; /* May be infinite. */
};

struct qnn_node {
	enum qnn_op op;
	const char *name; /* Printable; says where in the file the node came from. */
	uint32_t nb_inputs;
	struct qnn_node **inputs;

	enum qdev_io_type type;
	struct qnn_quant quant;
	struct qnn_shape shape;
	struct qnn_range range;		  /* For DENSE, CONV, POOL, UNARY, BINARY and SCALE. */
	struct qnn_arithmetic arithmetic; /* Set by qnn_graph_add(), from the graph's. */

	union {
		/*
		 * CONSTANT: aligned for its type. A float32 one that was dequantized remembers its
		 * source, and has no data until qnn_constant_data() or qnn_passes_lower().
		 */
		struct {
			const void *data;
			struct qnn_node *quantized;
		};
		struct {
			struct qnn_window y, x;
			uint32_t groups;
		} conv;
		struct {
			struct qnn_window y, x;
			enum qnn_pool kind;
		} pool;
		struct {
			enum qnn_reduce kind;
			uint32_t axis;
		} reduce;
		struct {
			float beta; /* Multiplies the input. */
			bool is_log;
		} softmax;
		struct {
			enum qnn_norm norm;
			float epsilon;
		};
		struct {
			uint32_t k;
			bool wants_smallest; /* Either way, a NaN counts as the largest value. */
		} top_k;
		struct {
			enum qnn_unary kind;
			float alpha; /* LEAKY_RELU and ELU. */
		} unary;
		enum qnn_binary binary;
		uint32_t perm[QNN_MAX_RANK]; /* TRANSPOSE: result axis i is input axis perm[i]. */
		/* The node states its shape. A step of 0 repeats an element, which broadcasts. */
		struct {
			uint32_t start[QNN_MAX_RANK];
			int32_t step[QNN_MAX_RANK];
		} slice;
		struct {
			uint32_t before[QNN_MAX_RANK];
			uint32_t after[QNN_MAX_RANK];
		} pad;
		uint32_t axis; /* CONCAT, GATHER, SCATTER and CUMSUM. */
		const struct qnn_forest *forest;
		/* SCAN: its operands are CARRY nodes, their next values, then all to collect. */
		struct {
			struct qnn_scan *body;
			uint32_t nb_carried;
		} loop;
		uint32_t result; /* RESULT: counts the carried values, then the collected ones. */
	};

	/* Kept by the graph. */
	uint32_t id;	       /* Index in the graph's nodes. */
	struct qnn_scan *scan; /* The innermost loop that computes it on each trip, or NULL. */
	struct qnn_node *next_in_body; /* See qnn_graph_list_bodies(). */

	/* Kept by the passes. */
	struct qnn_pass_marks {
		struct qnn_node *replacement;
		struct qnn_node *as_int8; /* Of a uint8 node, so that its readers share one. */
		const char *algorithm;	  /* The name of the one that the planner has chosen. */
		uint32_t nb_uses;
		uint8_t nb_folds;    /* Scales that this pass has folded into its constants. */
		bool feeds_decision; /* A rounding error here could flip a branch or a tie. */
		bool is_implicit;    /* A CONVERT from a working type back to the model's own. */
	} marks;
};

struct qnn_graph {
	struct qnn_arena arena;
	int status; /* 0, or the first error. */
	struct qnn_error *error;
	const char *context; /* Names the nodes being added, and starts an error's text. */

	/*
	 * Each node that is added gets this arithmetic. While a file is read, fixed_point_of works
	 * out the multipliers and tables that the file's format gives the node.
	 */
	struct qnn_arithmetic arithmetic;
	const struct qnn_fixed_point *(*fixed_point_of)(struct qnn_graph *graph,
							const struct qnn_node *node);

	const struct qnn_config *config; /* Never NULL. */
	struct qnn_free_axes *free_axes; /* While a file is read; see graph/free_axes.h. */
	struct qnn_signature signature;
	struct qnn_node *inputs[QNN_MAX_IO];
	struct qnn_node *outputs[QNN_MAX_IO]; /* Any nodes: also inputs, constants or repeats. */

	uint32_t nb_nodes;
	struct qnn_node **nodes; /* Each after its inputs. */

	/* Kept by the graph. */
	uint32_t max_nodes;	    /* Room in nodes. */
	struct qnn_scan *open_scan; /* The innermost that has begun and not ended. */
	bool is_complete;	    /* See qnn_graph_complete(). */
	size_t file_size;
	uint64_t budget;	 /* Bytes left to allocate and operations left to fold. */
	uint64_t pass_reserve;	 /* What optional passes leave of the budget. */
	uint64_t work;		 /* Operations for one sample. */
	uint64_t constants_used; /* Elements of constants, counted again for each reader. */
};

/* The file's size sets how much the graph may allocate and fold, so a tiny file stays cheap. */
void qnn_graph_init(struct qnn_graph *graph, size_t file_size, struct qnn_error *error);
void qnn_graph_free(struct qnn_graph *graph);

/* Empties a graph for another try at the same file, under the same configuration. */
void qnn_graph_reset(struct qnn_graph *graph);

/* Records the first error, as "context: text" made printable. Always returns NULL. */
void *qnn_graph_fail(struct qnn_graph *graph, int status, const char *format, ...)
	__attribute__((format(printf, 3, 4)));

/* Takes bytes or operations from what the file's size allows, or fails the graph. */
bool qnn_graph_spend(struct qnn_graph *graph, uint64_t amount);

/* Zeroed memory from any arena, charged to the graph; fails the graph if there is none. */
void *qnn_graph_alloc_in(struct qnn_graph *graph, struct qnn_arena *arena, size_t count,
			 size_t size);

/* A copy in any arena, charged in the same way. A NULL source gives zeros. */
void *qnn_graph_copy_in(struct qnn_graph *graph, struct qnn_arena *arena, const void *source,
			size_t count, size_t size);

/* Zeroed memory that lives as long as the graph. */
void *qnn_graph_alloc(struct qnn_graph *graph, size_t count, size_t size);

/*
 * Makes room for one more element in an array that has grown from nothing through this function.
 * If the graph fails, the array comes back as it was.
 */
void *qnn_graph_grow(struct qnn_graph *graph, void *array, size_t count, size_t size);

/* A printable copy of a name from the file, cut to fit QNN_NAME_SIZE. Never NULL. */
const char *qnn_graph_name(struct qnn_graph *graph, const void *bytes, size_t length);

/*
 * Checks a node, and adds a copy of it and of its list of inputs.
 *
 * The shape is worked out, except for INPUT, CONSTANT, RESHAPE and SLICE. A node without a type
 * takes the type and quantization of its first input, and one without a name takes the context. A
 * node whose inputs are all constant comes back as a constant. Only constants may be empty.
 * Constant data is copied only if it is misaligned, so it must outlive the graph.
 *
 * A RESHAPE skips a RESHAPE before it, and comes back as its input if it changes nothing. A plain
 * integer bias of a layer with quantized input and weights gets the product of their scales.
 */
struct qnn_node *qnn_graph_add(struct qnn_graph *graph, const struct qnn_node *node);

/* For the initialiser of a node: QNN_INPUTS(x, weights). */
#define QNN_INPUTS(...) \
	.inputs = (struct qnn_node *[]){__VA_ARGS__}, \
	.nb_inputs = sizeof((struct qnn_node *[]){__VA_ARGS__}) / sizeof(struct qnn_node *)

/* Appends to the model's inputs or outputs, and fills in the port of the signature. */
void qnn_graph_mark_input(struct qnn_graph *graph, struct qnn_node *node, const char *name);
void qnn_graph_mark_output(struct qnn_graph *graph, struct qnn_node *node, const char *name);

/*
 * Says that the model has met the limits on nodes and work. They no longer apply to the passes,
 * which add at most a fixed multiple.
 */
void qnn_graph_complete(struct qnn_graph *graph);

/* Puts a node that was checked before at the end of the list of nodes. */
struct qnn_node *qnn_graph_append(struct qnn_graph *graph, struct qnn_node *node);

bool qnn_shape_equal(const struct qnn_shape *a, const struct qnn_shape *b);
bool qnn_quant_equal(const struct qnn_quant *a, const struct qnn_quant *b);

/* Whether a TRANSPOSE moves only axes of size 1, and so leaves the bytes as they are. */
bool qnn_transpose_keeps_order(const struct qnn_node *node);

/* The product of the dimensions from first up to, but not including, end. */
static inline size_t
qnn_shape_span(const struct qnn_shape *shape, uint32_t first, uint32_t end)
{
	size_t count = 1;

	for (uint32_t axis = first; axis < end; axis++)
		count *= shape->dim[axis];
	return count;
}

static inline size_t
qnn_node_elements(const struct qnn_node *node)
{
	return qnn_shape_span(&node->shape, 0, node->shape.rank);
}

static inline size_t
qnn_node_size(const struct qnn_node *node)
{
	return qnn_node_elements(node) * qdev_io_type_size(node->type);
}

static inline bool
qnn_node_is_constant(const struct qnn_node *node)
{
	return node->op == QNN_OP_CONSTANT;
}

static inline bool
qnn_node_is_quantized(const struct qnn_node *node)
{
	return node->quant.count > 0;
}

static inline bool
qnn_type_is_integer(enum qdev_io_type type)
{
	return type >= QDEV_IO_TYPE_INT8 && type <= QDEV_IO_TYPE_UINT64;
}

/* Whether the node holds plain integers, such as labels and indices. */
static inline bool
qnn_node_is_integer(const struct qnn_node *node)
{
	return qnn_type_is_integer(node->type) && !qnn_node_is_quantized(node);
}

/* Quantized per tensor, to int8 or uint8. */
static inline bool
qnn_is_8bit(const struct qnn_node *node)
{
	return node->quant.count == 1 && qdev_io_type_size(node->type) == 1;
}

static inline bool
qnn_is_layer(const struct qnn_node *node)
{
	return node->op == QNN_OP_DENSE || node->op == QNN_OP_CONV;
}

/* Whether the nodes have the same type and quantization. */
static inline bool
qnn_node_same_format(const struct qnn_node *a, const struct qnn_node *b)
{
	return a->type == b->type && qnn_quant_equal(&a->quant, &b->quant);
}

static inline bool
qnn_node_moves_data(const struct qnn_node *node)
{
	return node->op >= QNN_OP_TRANSPOSE && node->op <= QNN_OP_RESHAPE;
}

/* Whether an operand of a node that moves data says where, and so is not moved itself. */
static inline bool
qnn_operand_is_index(const struct qnn_node *node, uint32_t operand)
{
	return operand == 1 && (node->op == QNN_OP_GATHER || node->op == QNN_OP_SCATTER);
}

static inline bool
qnn_node_shapes_loop(const struct qnn_node *node)
{
	return node->op >= QNN_OP_ITEM && node->op <= QNN_OP_RESULT;
}

/* How often the node is computed for one sample. */
static inline uint64_t
qnn_node_trips(const struct qnn_node *node)
{
	return node->scan != NULL ? node->scan->total_trips : 1;
}

static inline bool
qnn_node_is_comparison(const struct qnn_node *node)
{
	return node->op == QNN_OP_BINARY && node->binary >= QNN_BINARY_EQUAL;
}

static inline bool
qnn_node_finds_index(const struct qnn_node *node)
{
	return node->op == QNN_OP_TOP_K ||
	       (node->op == QNN_OP_REDUCE && node->reduce.kind >= QNN_REDUCE_ARGMAX);
}

/* Whether the result can jump at the smallest change in an operand, as that of a floor does. */
static inline bool
qnn_node_jumps(const struct qnn_node *node)
{
	return (node->op == QNN_OP_UNARY && node->unary.kind >= QNN_UNARY_FLOOR) ||
	       (node->op == QNN_OP_BINARY && node->binary >= QNN_BINARY_FLOOR_DIV);
}

/* Whether each element of the result depends only on the same element of each operand. */
static inline bool
qnn_node_is_elementwise(const struct qnn_node *node)
{
	return node->op >= QNN_OP_UNARY && node->op <= QNN_OP_CONVERT;
}

#endif /* QNN_GRAPH_H */
