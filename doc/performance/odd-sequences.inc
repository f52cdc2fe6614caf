.. Written by devtools/bench.sh --doc.

.. table:: Time for each sample, and speed over the fastest peer, by burst size

   ==================  =======  =======  ============  =====  =======  =====  =====  =======
   Model               qdev ns  qdev ns  Fastest       Its    Its      Speed  Speed  Share
                       at 32    at 1     peer          batch  ns       at 32  at 1   of peak
   ==================  =======  =======  ============  =====  =======  =====  =====  =======
   attention_tflite    28,300   28,900   LiteRT        32     38,900   1.37x  1.42x  61%
   bigru_onnx          36,500   52,800   ONNX Runtime  32     116,000  3.18x  3.54x  66%
   bigru_tflite        35,200   61,100   LiteRT        1      400,000  11x    6.55x  70%
   bilstm_onnx         24,200   29,200   ONNX Runtime  32     52,700   2.18x  3.08x  51%
   conv_tflite         684      916      LiteRT        32     5,170    7.56x  6.63x  526%
   gru2_onnx           52,100   95,100   ONNX Runtime  32     94,800   1.82x  1.68x  69%
   gru_onnx            18,700   33,700   ONNX Runtime  32     48,100   2.58x  2.51x  68%
   gru_tflite          14,100   22,800   LiteRT        1      161,000  11x    7.04x  64%
   lstm2_onnx          25,200   33,400   ONNX Runtime  32     62,600   2.49x  2.85x  48%
   lstm_onnx           13,100   16,500   ONNX Runtime  256    21,000   1.61x  2.18x  41%
   lstm_tflite         16,700   26,600   LiteRT        1      149,000  8.93x  5.61x  55%
   masked_lstm_tflite  4,790    8,330    LiteRT        1      69,000   14x    8.29x  79%
   geometric mean                                                      4.10x  3.66x
   ==================  =======  =======  ============  =====  =======  =====  =====  =======
