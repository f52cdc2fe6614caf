.. Written by devtools/bench.sh --doc.

.. table:: Time for each sample, and speed over the fastest peer, by burst size

   ================  =======  =======  ============  =====  =======  =====  =====  =======
   Model             qdev ns  qdev ns  Fastest       Its    Its      Speed  Speed  Share
                     at 32    at 1     peer          batch  ns       at 32  at 1   of peak
   ================  =======  =======  ============  =====  =======  =====  =====  =======
   conv1d_f32_1      611      935      LiteRT        32     1,160    1.90x  1.63x  57%
   conv1d_f32_2      1,860    3,520    LiteRT        256    3,680    1.98x  2.08x  52%
   conv1d_f32_3      4,650    4,710    LiteRT        256    5,970    1.28x  1.30x  76%
   conv1d_f32_4      531      1,530    LiteRT        256    1,210    2.28x  2.49x  50%
   conv1d_int8_1     2,900    3,930    OpenVINO      4096   5,570    1.92x  3.40x  38%
   conv1d_int8_2     3,510    4,610    OpenVINO      256    4,990    1.42x  3.28x  61%
   conv1d_int8_3     432      466      OpenVINO      4096   1,560    3.60x  5.86x  11%
   conv1d_int8_4     743      1,160    OpenVINO      4096   1,380    1.86x  3.49x  55%
   conv2d_f32_1      8,370    8,500    LiteRT        32     9,180    1.10x  1.12x  78%
   conv2d_f32_2      294,000  292,000  OpenVINO      32     537,000  1.83x  1.85x  145%
   conv2d_int8_1     14,500   14,800   OpenVINO      256    16,900   1.16x  2.30x  80%
   conv2d_int8_2     1,870    2,060    OpenVINO      4096   3,180    1.70x  3.73x  57%
   dense_f32_1       518      1,340    LiteRT        256    567      1.10x  1.70x  87%
   dense_f32_2       44.5     128      LiteRT        256    38.6     0.87x  2.27x  48%
   dense_f32_3       33.4     115      LiteRT        4096   30.0     0.90x  2.80x  31%
   dense_int8_1      34.6     144      LiteRT        4096   46.8     1.35x  2.22x  12%
   dense_int8_2      93.8     262      LiteRT        4096   179      1.91x  2.21x  33%
   dense_int8_3      457      733      LiteRT        4096   901      1.97x  2.05x  93%
   dense_int8_4      105      251      LiteRT        4096   186      1.78x  2.01x  42%
   dense_int8_5      225      453      LiteRT        4096   395      1.75x  1.92x  67%
   dense_onnx_1      59.6     264      ONNX Runtime  4096   84.0     1.41x  20x    28%
   dense_onnx_2      168      386      ONNX Runtime  4096   212      1.26x  15x    69%
   depthwise_f32_1   7,220    7,230    LiteRT        32     13,000   1.80x  1.88x  47%
   depthwise_f32_2   6,290    6,440    LiteRT        32     13,000   2.07x  2.08x  46%
   depthwise_int8_1  18,800   19,000   OpenVINO      32     26,300   1.40x  2.43x  38%
   depthwise_int8_2  5,140    5,170    OpenVINO      256    10,300   2.01x  3.10x  37%
   pruned_f32_1      34,200   36,100   LiteRT        1      64,600   1.89x  1.79x  83%
   pruned_f32_2      43,600   43,700   LiteRT        32     84,200   1.93x  1.94x  89%
   pruned_int8_1     98.0     268      LiteRT        4096   260      2.65x  2.40x  59%
   pruned_int8_2     28.2     120      LiteRT        4096   102      3.62x  3.00x  11%
   weight_only_1     2,870    5,080    LiteRT        256    3,510    1.23x  0.92x  107%
   weight_only_2     72.9     224      OpenVINO      4096   153      2.09x  2.45x  59%
   geometric mean                                                    1.69x  2.54x
   ================  =======  =======  ============  =====  =======  =====  =====  =======
