import { testShareOfCases } from "./scorecard.ts";

testShareOfCases(1);
