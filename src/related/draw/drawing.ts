import type { cellReader } from '../../encode/positions.js';
import type { Random } from '../../math/random.js';
import type { FeatureMap } from '../../rules/feature-map.js';
import type { Field } from '../../rules/fields.js';
import type { UsedKeys } from '../../rules/kinds/unique.js';
import type { ColumnFeatures } from '../../rules/rule-set.js';
import type { Allowed } from '../../schema/feature.js';
import type { ContextFeature } from '../context.js';
import type { Frame } from '../frame.js';
import type { Calendar } from './calendar.js';
import type { FeatureDrawer } from './feature-drawer.js';
import type { ParentChooser } from './parents.js';

/** All that drawing a frame's rows needs. */
export interface Drawing {
  readonly frame: Frame;
  readonly map: FeatureMap;
  readonly drawer: FeatureDrawer;
  readonly context: readonly ContextFeature[];
  readonly readers: readonly ReturnType<typeof cellReader>[];
  /** One for each move. */
  readonly calendars: readonly Calendar[];
  readonly choosers: readonly ParentChooser[];
  readonly allowed: ReadonlyMap<Field, Allowed>;
  readonly usedKeys: UsedKeys;
  /** Each column with all the labels that it can have. */
  readonly models: ColumnFeatures;
  readonly independent: boolean;
  readonly random: Random;
}
