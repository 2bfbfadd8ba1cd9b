# The papers' 24 datasets. workflow/schemas/datasets.schema.yaml explains every key, and
# docs/datasets.md the sources and checks. Your own tables go under own_datasets in config.yaml.

catalog:
  australian:
    studies: [reduction]
    rows: 690
    features: 14
    classes: {"0": 383, "1": 307}
    nominal: [0, 3, 4, 5, 7, 8, 10, 11]
    fingerprint: "1dd6a5632428bb59"
    layout: {columns: 15, label: 14, delimiter: " "}
    uci:
      files: [statlog/australian/australian.dat]
      archive: 143/statlog+australian+credit+approval.zip

  breast-w:
    studies: [reduction]
    rows: 699
    features: 9
    classes: {"2": 458, "4": 241}
    fingerprint: "67706432d5e8f736"
    layout: {columns: 11, label: 10, drop: [0]}
    uci:
      files: [breast-cancer-wisconsin/breast-cancer-wisconsin.data]
      archive: 15/breast+cancer+wisconsin+original.zip
    openml: {id: 15}

  crx:
    studies: [reduction]
    rows: 690
    features: 15
    classes: {"+": 307, "-": 383}
    nominal: [0, 3, 4, 5, 6, 8, 9, 11, 12]
    fingerprint: "51174e339f3c93de"
    layout: {columns: 16, label: 15}
    uci:
      files: [credit-screening/crx.data]
      archive: 27/credit+approval.zip
    openml: {id: 29}

  glass:
    studies: [reduction]
    rows: 214
    features: 9
    classes: {"1": 70, "2": 76, "3": 17, "5": 13, "6": 9, "7": 29}
    fingerprint: "b9bd0ccad893a3af"
    layout: {columns: 11, label: 10, drop: [0]}
    uci:
      files: [glass/glass.data]
      archive: 42/glass+identification.zip
    openml: {id: 41, caveat: has its rows in another order, fingerprint: "0d72ba20072a8d49"}

  hepatitis:
    studies: [reduction]
    rows: 155
    features: 19
    classes: {"1": 32, "2": 123}
    nominal: [1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 18]
    fingerprint: "7bf2f0fbc54394a5"
    layout: {columns: 20, label: 0}
    uci:
      files: [hepatitis/hepatitis.data]
      archive: 46/hepatitis.zip
    openml: {id: 55, caveat: is not confirmed to equal the UCI file, mean: 49.919415}

  ionosphere:
    studies: [reduction]
    rows: 351
    features: 34
    classes: {b: 126, g: 225}
    fingerprint: "aba96ba6123546c5"
    layout: {columns: 35, label: 34}
    uci:
      files: [ionosphere/ionosphere.data]
      archive: 52/ionosphere.zip
    openml: {id: 59}

  iris:
    studies: [reduction, gmdl]
    rows: 150
    features: 4
    classes: {Iris-setosa: 50, Iris-versicolor: 50, Iris-virginica: 50}
    fingerprint: "a8a8dd0e1fc30dfd"
    layout: {columns: 5, label: 4}
    uci:
      files: [iris/iris.data]
      archive: 53/iris.zip
    openml: {id: 61}

  liver:
    studies: [reduction]
    rows: 345
    features: 6
    classes: {"1": 145, "2": 200}
    fingerprint: "a5882bc335d583c0"
    layout: {columns: 7, label: 6}
    uci:
      files: [liver-disorders/bupa.data]
      archive: 60/liver+disorders.zip
    openml: {id: 8, label: selector}

  pima:
    studies: [reduction]
    rows: 768
    features: 8
    classes: {"0": 500, "1": 268}
    fingerprint: "0528e50c1c61337d"
    layout: {columns: 9, label: 8}
    uci:
      files: [pima-indians-diabetes/pima-indians-diabetes.data]
    openml: {id: 37}

  wine:
    studies: [reduction, gmdl]
    rows: 178
    features: 13
    classes: {"1": 59, "2": 71, "3": 48}
    fingerprint: "30c8f901c8537ba0"
    layout: {columns: 14, label: 0}
    uci:
      files: [wine/wine.data]
      archive: 109/wine.zip
    openml: {id: 187, caveat: is not confirmed to equal the UCI file, mean: 69.133663}

  adult:
    studies: [gmdl]
    rows: 32561
    features: 14
    classes: {"<=50K": 24720, ">50K": 7841}
    nominal: [1, 3, 5, 6, 7, 8, 9, 13]
    fingerprint: "a0c4ce19a0eba16b"
    layout: {columns: 15, label: 14}
    uci:
      files: [adult/adult.data]
      archive: 2/adult.zip
    openml: {id: 1119, drop: [ID], caveat: is not confirmed to equal the UCI file, mean: 31838.736}

  contrac:
    studies: [gmdl]
    rows: 1473
    features: 9
    classes: {"1": 629, "2": 333, "3": 511}
    nominal: [1, 2, 6, 7]
    fingerprint: "cdc1952281b8eb14"
    layout: {columns: 10, label: 9}
    uci:
      files: [cmc/cmc.data]
      archive: 30/contraceptive+method+choice.zip
    openml: {id: 23}

  covertype:
    studies: [gmdl]
    large: true
    ordered: true
    rows: 581012
    features: 10
    classes: {"1": 211840, "2": 283301, "3": 35754, "4": 2747, "5": 9493, "6": 17367, "7": 20510}
    fingerprint: "164bd43c9df47752"
    layout: {columns: 55, label: 54}
    uci:
      files: [covtype/covtype.data.gz]
      archive: 31/covertype.zip
    openml: {id: 1596, keep_first: 10, caveat: is not confirmed to equal the UCI file, mean: 835.3404}

  fertility:
    studies: [gmdl]
    rows: 100
    features: 9
    classes: {"N": 88, O: 12}
    nominal: [0, 1, 2, 3, 4, 5, 6, 7]
    fingerprint: "820cb4d16c4b05e0"
    layout: {columns: 10, label: 9}
    uci:
      files: [00244/fertility_Diagnosis.txt]
      archive: 244/fertility.zip
    openml: {id: 1473, caveat: is not confirmed to equal the UCI file, mean: 0.4068}

  hill-valley:
    studies: [gmdl]
    rows: 1212
    features: 100
    classes: {"0": 600, "1": 612}
    fingerprint: "d1ece8376f228d2b"
    layout: {columns: 101, label: 100, header: true}
    uci:
      files:
        - hill-valley/Hill_Valley_without_noise_Testing.data
        - hill-valley/Hill_Valley_without_noise_Training.data
      archive: 166/hill+valley.zip
    openml: {id: 1566, caveat: is probably rounded, mean: 8189.4171}

  ht-sensor:
    studies: [gmdl]
    large: true
    rows: 928991
    features: 11
    classes: {background: 276967, banana: 305444, wine: 346580}
    layout:
      reader: joined_labels
      members: [HT_Sensor_dataset.dat, HT_Sensor_metadata.dat]
      key: id
      label_name: class
    uci:
      files: [00362/HT_Sensor_UCIsubmission.zip]
      archive: 362/gas+sensors+for+home+activity+monitoring.zip

  letter:
    studies: [gmdl]
    rows: 20000
    features: 16
    classes:
      {A: 789, B: 766, C: 736, D: 805, E: 768, F: 775, G: 773, H: 734, I: 755, J: 747, K: 739,
       L: 761, M: 792, "N": 783, O: 753, P: 803, Q: 783, R: 758, S: 748, T: 796, U: 813, V: 764,
       W: 752, X: 787, "Y": 786, Z: 734}
    fingerprint: "f697b53fdc959978"
    layout: {columns: 17, label: 0}
    uci:
      files: [letter-recognition/letter-recognition.data]
      archive: 59/letter+recognition.zip
    openml: {id: 6, caveat: has its rows in another order, fingerprint: ca184ab268742f60}

  libras:
    studies: [gmdl]
    rows: 360
    features: 90
    classes:
      {"1": 24, "2": 24, "3": 24, "4": 24, "5": 24, "6": 24, "7": 24, "8": 24, "9": 24, "10": 24,
       "11": 24, "12": 24, "13": 24, "14": 24, "15": 24}
    fingerprint: "ad1e8ec6eab43db8"
    layout: {columns: 91, label: 90}
    uci:
      files: [libras/movement_libras.data]
      archive: 181/libras+movement.zip
    openml: {id: 299, caveat: is not confirmed to equal the UCI file, mean: 0.51178031}

  miniboone:
    studies: [gmdl]
    large: true
    rows: 130064
    features: 50
    classes: {background: 93565, signal: 36499}
    layout: {reader: class_sizes_first, class_order: [signal, background]}
    uci:
      files: [00199/MiniBooNE_PID.txt]
      archive: 199/miniboone+particle+identification.zip
    openml: {id: 41150, caveat: is not confirmed to equal the UCI file}

  skin:
    studies: [gmdl]
    rows: 245057
    features: 3
    classes: {"1": 50859, "2": 194198}
    fingerprint: "749e7a651858348d"
    layout: {columns: 4, label: 3, delimiter: "\t"}
    uci:
      files: [00229/Skin_NonSkin.txt]
      archive: 229/skin+segmentation.zip
    openml: {id: 1502, caveat: is not confirmed to equal the UCI file, mean: 126.91664}

  susy:
    studies: [gmdl]
    large: true
    rows: 5000000
    features: 18
    classes: {"0": 2712173, "1": 2287827}
    layout: {columns: 19, label: 0}
    uci:
      files: [00279/SUSY.csv.gz]
      archive: 279/susy.zip

  wdbc:
    studies: [gmdl]
    rows: 569
    features: 30
    classes: {B: 357, M: 212}
    fingerprint: "26a1de4c2a0dbaf5"
    layout: {columns: 32, label: 1, drop: [0]}
    uci:
      files: [breast-cancer-wisconsin/wdbc.data]
      archive: 17/breast+cancer+wisconsin+diagnostic.zip
    openml: {id: 1510, caveat: has six values rounded, fingerprint: "052d6c5467b04d0a"}

  wine-red:
    studies: [gmdl]
    rows: 1599
    features: 11
    classes: {"3": 10, "4": 53, "5": 681, "6": 638, "7": 199, "8": 18}
    fingerprint: "eba6e699d69d3d42"
    layout: {columns: 12, label: 11, delimiter: ";", header: true}
    uci:
      files: [wine-quality/winequality-red.csv]
      archive: 186/wine+quality.zip
    openml: {id: 40691, caveat: is not confirmed to equal the UCI file, mean: 8.1342192}

  wine-white:
    studies: [gmdl]
    rows: 4898
    features: 11
    classes: {"3": 20, "4": 163, "5": 1457, "6": 2198, "7": 880, "8": 175, "9": 5}
    fingerprint: "82509335539543b2"
    layout: {columns: 12, label: 11, delimiter: ";", header: true}
    uci:
      files: [wine-quality/winequality-white.csv]
      archive: 186/wine+quality.zip
    openml: {id: 40498, caveat: is not confirmed to equal the UCI file, mean: 18.432687}
