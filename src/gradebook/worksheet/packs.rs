//! The words of a worksheet in Moodle's language packs: en, pt_br, pt, es, es_mx, fr, de, it, ca and nl.
//!
//! Where one header means two things, in two packs or two releases, the order of the spellings decides.

use crate::sheet::Header;

pub const LANGUAGES: &str = "English, Portuguese, Spanish, French, German, Italian, Catalan or Dutch";

pub const IDENTIFIER: Header =
    "identifier identificador identifiant identificativo identificatie id numero-de-identificacao";
pub const NAME: Header =
    "full-name nome-completo nombre-completo nom-complet vollstandiger-name volledige-naam nome name";
/// An address, an id number or a login.
pub const USER_FIELDS: Header = "id-number numero-de-identificacao numero-de-identificacao-id numero-de-id numero-id \
    numero-d-identification id-nummer codice-identificativo nummer-id \
    username identificacao-de-usuario nome-de-usuario nome-de-utilizador nombre-de-usuario usuario \
    nom-d-utilisateur anmeldename nom-d-usuari gebruikersnaam \
    email-address endereco-de-email endereco-de-e-mail e-mail direccion-de-correo direccion-email \
    adresse-de-courriel e-mail-adresse indirizzo-email adreca-electronica e-mailadres";
pub const STATUS: Header = "status estado estatus statut stato estat";
/// It is there when someone has an override.
pub const DUE: Header = "due-date data-de-entrega data-limite-para-submeter-trabalhos fecha-de-entrega \
    date-de-remise date-limite falligkeitsdatum termine-consegne data-de-venciment uiterste-inleverdatum";
pub const GROUP: Header = "group grupo groupe gruppe gruppo grup groep";
pub const GRADE: Header = "grade nota avaliacao calificacion bewertung valutazione qualificacio cijfer note";
pub const MAXIMUM: Header = "maximum-grade nota-maxima calificacion-maxima note-maximale bestwertung \
    valutazione-massima qualificacio-maxima maximaal-cijfer";
pub const SCALE: Header = "scale escala bareme skala scala schaal";
pub const CHANGEABLE: Header = "grade-can-be-changed nota-pode-ser-alterada a-nota-pode-ser-alterada \
    la-calificacion-puede-ser-cambiada la-calificacion-puede-cambiarse la-note-peut-etre-modifiee \
    bewertung-kann-geandert-werden la-valutazione-puo-essere-cambiata es-pot-canviar-la-qualificacio \
    het-cijfer-kan-gewijzigd-worden";
pub const SUBMITTED: Header = "last-modified-submission ultima-modificacao-envio ultima-atualizacao-submissao \
    ultima-modificacion-entrega derniere-modification-travail-remis zuletzt-geandert-abgabe \
    ultima-modifica-consegna darrera-modificacio-tramesa laatst-gewijzigd-inzending";
pub const GRADED: Header = "last-modified-grade ultima-modificacao-nota ultima-atualizacao-avaliacao \
    ultima-modificacion-calificacion derniere-modification-note zuletzt-geandert-bewertung \
    ultima-modifica-valutazione darrera-modificacio-qualificacio laatst-gewijzigd-beoordeling";
pub const COMMENTS: Header = "feedback-comments comentarios-de-feedback comentarios-de-retroalimentacion \
    feedback-par-commentaires feedback-als-kommentar commenti comentaris-de-retroalimentacio \
    comentaris-de-la-retroaccio comentaris-de-retroaccio feedback-tekstvak";
/// When hand-ins open and close, who marks, the state of marking, and text that was typed as a hand-in.
pub const UNUSED: Header = "allow-submissions-from permite-envios-a-partir-de aceitar-trabalhos-a-partir-de \
    permitir-entregas-desde permitir-envios-a-partir-de autoriser-la-remise-des-le abgabebeginn inizio-consegne \
    permet-trameses-des-de insturen-toestaan-vanaf \
    cut-off-date data-limite data-de-fecho fecha-limite fecha-de-corte date-limite date-butoir \
    letzte-abgabemoglichkeit data-limit afsluitdatum \
    marker avaliador evaluador evaluateur bewerter-in valutatore avaluador beoordelaar \
    marking-workflow-state estado-do-fluxo-de-avaliacao estado-do-processo-de-avaliacao \
    estado-del-workflow-flujo-de-trabajo-de-calificaciones estado-del-flujograma-calificador \
    statut-du-flux-d-evaluation status-des-bewertungsworkflows stato-del-flusso-di-lavoro-della-valutazione \
    estat-del-flux-d-avaluacio status-van-de-beoordelings-workflow \
    online-text texto-online texto-en-linea texte-en-ligne texteingabe-online testo-online text-en-linia \
    online-tekst";

/// Headers of the packs that take no decimal comma.
pub const WITH_DECIMAL_POINT: Header = "grade estatus";

pub const YES: Header = "yes sim si oui ja";
pub const NOTHING_SENT: Header = "no-submission nenhum-envio nao-submetido sin-entrega pas-de-travail-remis \
    keine-abgabe nessuna-consegna no-s-ha-trames geen-ingestuurde-opdracht";
pub const DRAFT: Header = "draft-not-submitted rascunho-nao-enviado trabalho-em-curso-nao-submetido \
    borrador-no-enviado brouillon-non-remis entwurf-nicht-abgegeben bozza-non-consegnato \
    esborrany-no-s-ha-trames-la-versio-definitiva kladwerk-nog-niet-ingestuurd concept-nog-niet-ingestuurd";
/// Where Moodle puts those who are in none.
pub const DEFAULT_GROUP: Header = "default-group grupo-padrao grupo-predefinido grupo-predeterminado \
    grupo-por-defecto groupe-par-defaut standard-gruppe gruppo-di-default grup-per-defecte standaard-groep";
