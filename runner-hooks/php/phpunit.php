<?php
// PHP runs this before each script. It asks PHPUnit for a JUnit report, unless the user has asked for one.
call_user_func(function () {
    $arguments = isset($_SERVER['argv']) ? $_SERVER['argv'] : [''];
    $records = getenv('RALPHPROOF_LEDGER') . '/records';
    if (!preg_match('/^phpunit(\.phar)?$/', basename($arguments[0])) || getenv('RALPHPROOF_INSIDE') || !is_writable($records)) {
        return;
    }
    $mark = 'phpunit:' . getmypid();
    putenv("RALPHPROOF_INSIDE=$mark");
    $_SERVER['RALPHPROOF_INSIDE'] = $mark;

    $settings = '';
    foreach (array_merge($arguments, ['phpunit.xml', 'phpunit.xml.dist', 'phpunit.dist.xml']) as $word) {
        $isSettings = preg_match('/\.xml(\.dist)?$/', $word) && is_file($word) && is_readable($word);
        $settings .= ($isSettings ? file_get_contents($word) : $word) . "\n";
    }
    if (preg_match('/--stop-on-(failure|error|defect)|stopOn(Failure|Error|Defect)\s*=\s*.(true|1)/', $settings)) {
        touch("$records/phpunit-stops." . getmypid());
    }
    if (preg_match('/--log-junit|<junit|type="junit"/', $settings)) {
        return;
    }
    // A file that does not load ends PHPUnit before it makes the report.
    touch("$records/phpunit-started." . getmypid());
    array_splice($_SERVER['argv'], 1, 0, ['--log-junit', "$records/phpunit." . getmypid() . '.xml']);
});
